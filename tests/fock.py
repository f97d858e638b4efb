"""The master equation in a Fock basis, with hbar = 1, as a method that shares nothing with ours."""

import itertools

import numpy as np
from scipy.integrate import solve_ivp


def quadratures(size):
    lowering = np.diag(np.sqrt(np.arange(1, size)), 1)
    return (lowering + lowering.T) / np.sqrt(2), (lowering - lowering.T) / (np.sqrt(2) * 1j)


def weyl(x, p, of_x, of_p):
    """The mean over all orders of the factors."""
    orders = set(itertools.permutations("x" * of_x + "p" * of_p))
    unit = np.eye(len(x))
    products = (
        np.linalg.multi_dot([unit, unit, *(x if f == "x" else p for f in o)]) for o in orders
    )
    return sum(products) / len(orders)


def function_of(operator, function):
    values, vectors = np.linalg.eigh(operator)
    return vectors @ np.diag(function(values)) @ vectors.conj().T


def coherent(size, x, p):
    alpha = (x + 1j * p) / np.sqrt(2)
    psi = np.cumprod(np.r_[1, alpha / np.sqrt(np.arange(1, size))])
    return np.outer(psi, psi.conj()) / np.vdot(psi, psi).real


def evolve(rho, times, hamiltonian, jumps=lambda t: ()):
    """Both are functions of the time, and each jump operator has the root of its rate."""

    def rate(t, flat):
        now = flat.reshape(rho.shape)
        operators = jumps(t)
        damped = hamiltonian(t) - 0.5j * sum(jump.conj().T @ jump for jump in operators)
        change = -1j * (damped @ now - now @ damped.conj().T)
        return (change + sum(jump @ now @ jump.conj().T for jump in operators)).ravel()

    span = (times[0], times[-1])
    found = solve_ivp(rate, span, rho.ravel() + 0j, "DOP853", times, rtol=1e-9, atol=1e-11)
    return found.y.T.reshape(-1, *rho.shape)


def mean(operator, states):
    return np.einsum("ij,tji->t", operator, states)
