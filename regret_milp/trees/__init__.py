"""Cheapest trees and the regret of a tree: arrays in, arrays out."""
