"""The manual file: reading it, writing it, giving its entries their projects, and the corrections to it."""
