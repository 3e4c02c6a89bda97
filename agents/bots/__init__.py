"""Rule-based policies."""
