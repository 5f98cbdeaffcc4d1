"""The energy policies that can be deployed: they know only what E2 tells them."""
