"""Projects that stay in memory while their files are edited."""
