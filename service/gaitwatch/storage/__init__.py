"""Tables, migrations and encryption."""
