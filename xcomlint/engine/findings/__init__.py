"""Which of the rules' findings are reported, and whether they fail the check."""
