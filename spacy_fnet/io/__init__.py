"""Reading text and tables, and writing outputs safely."""
