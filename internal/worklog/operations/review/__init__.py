"""`worklog review`: the library's side of the page. `desk.Desk` answers all that the page asks."""
