"""Running a page's scripts: two browsers, one driver, and Tamis as their only network."""
