"""The protocol of a rule, and running the rules on one file."""
