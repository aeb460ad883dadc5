"""What people ask of the stored rates."""
