"""What every page shares: headers, limits, charts, live updates and exports."""
