//! The reduced search against one that tries every order.
