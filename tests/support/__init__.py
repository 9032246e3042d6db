"""Writers of small histories, and ways to run worklog on them."""
