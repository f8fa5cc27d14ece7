"""What the command, the flows and the board call: intake, checking and people's actions."""
