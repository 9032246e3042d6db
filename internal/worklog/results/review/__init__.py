"""What the review page shows. Lengths and amounts come spelled out, so that the page works out none of its own."""
