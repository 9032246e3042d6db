"""The manual file: reading it, giving its entries their projects, and correcting it."""
