"""A module for each table or group of tables, with a function `run(bench)` that prints them."""
