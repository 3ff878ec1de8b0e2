"""Take something away from the model, and see what changes. Each experiment is only another input."""
