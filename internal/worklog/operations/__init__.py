"""One module or folder for each command. Each puts the stages to one use."""
