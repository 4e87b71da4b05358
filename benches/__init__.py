"""Times bnl beside its peers, and prints the tables of docs/performance.md."""
