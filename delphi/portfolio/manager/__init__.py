"""The portfolio manager: from the panel's view and the risk manager's limit to an action, a size and an order."""
