"""What `publish` returns and `render` takes: filtered, masked records that point back at nothing."""
