"""Git: finding repositories, and reading the user's own commits through the `git` program."""
