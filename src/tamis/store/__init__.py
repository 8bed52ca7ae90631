"""Tables, migrations and the connection to SQLite or Postgres."""
