"""A job's results as typed rows, and those as files. Both sides of the HTTP line may use it."""
