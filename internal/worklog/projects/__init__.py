"""From a folder to its repository, project and client. It owns no store."""
