"""Shell history: zsh, bash, fish and Atuin."""
