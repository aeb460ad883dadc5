"""What is tracked, how each pair last fared, and which run may write."""
