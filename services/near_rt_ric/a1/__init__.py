"""A1-P v2: the policy types, what a policy comes to, its status, and notifications of that."""
