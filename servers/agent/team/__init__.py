"""Skills, agent specs and connectors, and a team whose roles are split by trust. team.toml defines them."""
