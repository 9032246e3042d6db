"""The records that the stages hand on, the timeline that holds them, and the catalog of sources."""
