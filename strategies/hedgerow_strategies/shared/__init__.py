"""What several families of strategies use."""
