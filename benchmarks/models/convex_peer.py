"""Run by the peer: CVXPY's optimum of the MTJL objective, for each problem on standard input."""

import json
import sys
import time

import cvxpy as cp
import numpy as np

for case in json.load(sys.stdin):
    trials, scores = np.array(case["X"]), np.array(case["y"])
    weights, biases = cp.Variable(trials.shape[1:]), cp.Variable(trials.shape[1])
    fit = sum(cp.sum_squares(trials[:, i] @ weights[i] + biases[i] - scores) for i in range(trials.shape[1]))
    penalty = case["alpha"] * cp.sum_squares(weights) + case["gamma"] * cp.normNuc(weights)
    started = time.process_time()
    optimum = cp.Problem(cp.Minimize(fit + penalty)).solve(solver=cp.SCS, eps=case["eps"])
    print(json.dumps([optimum, time.process_time() - started]))
