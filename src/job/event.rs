//! What the explorer reports while it runs.
//!
//! Events describe a graph of nodes. A node is a stretch of one path: it begins at the start of a search, on one
//! side of a branch or at a merge, and ends at a branch, a path end, a merge or a pruning.

use super::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchKind {
    Program,
    /// Pins a symbolic value that must be concrete.
    Choice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feasibility {
    Feasible,
    Infeasible,
    /// Explored without asking the solver, or after it gave up.
    Possible,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Side {
    pub node: NodeId,
    pub feasibility: Feasibility,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// The node that ends here.
    pub id: NodeId,
    /// The branch or merge that began it; `None` at the root of a search. A job may run several searches.
    pub parent: Option<NodeId>,
    pub location: Location,
    pub kind: BranchKind,
    /// In Java syntax, shortened if long.
    pub condition: String,
    pub when_true: Side,
    pub when_false: Side,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathEnd {
    Returned,
    /// A throwable that the property ignores left the entry.
    Threw,
    Exited,
    AssumptionFailed,
    Violation,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pruning {
    /// A side explored as possible turned out infeasible.
    Infeasible,
    /// An equal state was already explored.
    Duplicate,
    /// Nothing that could break the property is reachable.
    NoTarget,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Branch(Branch),
    PathEnd { node: NodeId, end: PathEnd, location: Option<Location> },
    Merged { nodes: Vec<NodeId>, into: NodeId, location: Location },
    Pruned { node: NodeId, why: Pruning },
}
