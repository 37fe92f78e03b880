"""Any test problem of pymoo or BoTorch, or a class written for either."""
