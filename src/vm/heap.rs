//! The heap: a persistent trie of objects, so a fork shares everything and a write copies one object.

use smallvec::SmallVec;
use triomphe::Arc;

use super::{Site, Value};
use crate::job::meter::{self, cost};
use crate::program::ClassId;
use crate::term::Term;

/// Ids below [`ObjId::FIRST_DYNAMIC`] are fixed for the job: literals, cached boxes, `Class` objects and the holders of
/// static fields have the same id in every state that has them. The others count up and are never reused, so states that
/// allocate alike after a fork line up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjId(pub u32);

impl ObjId {
    pub const NULL: Self = Self(0);
    pub const FIRST_DYNAMIC: Self = Self(1 << 16);

    /// Variables with ids from this one on belong to objects, and no value need hold them.
    pub const FIRST_VARIABLE: u32 = 1 << 30;

    pub fn variable(self) -> u32 {
        Self::FIRST_VARIABLE | self.0
    }

    pub fn is_null(self) -> bool {
        self == Self::NULL
    }
}

/// Laid out in order, so that the class and the first fields share a line of the processor's cache.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Object {
    pub class: ClassId,
    /// The identity hash; zero until it is asked for.
    pub hash: i32,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// By slot. An [`Attachment`](super::Attachment) follows the declared ones.
    Fields(SmallVec<[Value; 4]>),
    Array(Array),
    /// A throwable's stack trace, innermost first.
    Trace(Vec<Site>),
}

/// An array is never allocated at more than the part that has been used.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub length: Value,
    /// The first elements.
    pub known: Vec<Value>,
    /// An array term for the elements after those, which otherwise are zero or null. Only primitives have one,
    /// and the summary of `split`, whose further elements are any strings.
    pub rest: Option<Term>,
}

impl Object {
    /// Its fields, or the known elements of an array.
    #[inline]
    pub fn values(&self) -> &[Value] {
        match &self.body {
            Body::Fields(fields) => fields,
            Body::Array(array) => &array.known,
            Body::Trace(_) => &[],
        }
    }

    #[inline]
    pub fn values_mut(&mut self) -> &mut [Value] {
        match &mut self.body {
            Body::Fields(fields) => fields,
            Body::Array(array) => &mut array.known,
            Body::Trace(_) => &mut [],
        }
    }

    pub fn bytes(&self) -> usize {
        let trace = if let Body::Trace(sites) = &self.body { size_of_val(&sites[..]) } else { 0 };
        size_of::<Self>() + size_of_val(self.values()) + trace
    }
}

const LEAF: usize = 32;
const BRANCH: usize = 64;

type Leaf = [Option<Arc<Object>>; LEAF];
type Branch = [Option<Arc<Leaf>>; BRANCH];

#[derive(Clone)]
pub struct Heap {
    root: Arc<Vec<Option<Arc<Branch>>>>,
    /// The next dynamic id.
    pub next: ObjId,
    /// Bytes allocated or copied since the explorer last took count.
    pub grown: usize,
    /// Bytes that may be allocated before the next collection.
    pub(super) headroom: isize,
}

fn place(id: ObjId) -> (usize, usize, usize) {
    let index = id.0 as usize;
    (index / LEAF / BRANCH, index / LEAF % BRANCH, index % LEAF)
}

fn same<T>(a: Option<&Arc<T>>, b: Option<&Arc<T>>) -> bool {
    a.map(Arc::as_ptr) == b.map(Arc::as_ptr)
}

impl Default for Heap {
    fn default() -> Self {
        Self { root: Arc::default(), next: ObjId::FIRST_DYNAMIC, grown: 0, headroom: Self::LEAST_HEADROOM }
    }
}

impl Heap {
    pub(super) const LEAST_HEADROOM: isize = 8 << 20;

    #[inline(always)]
    pub fn get(&self, id: ObjId) -> Option<&Object> {
        let (branch, leaf, slot) = place(id);
        self.root.get(branch)?.as_ref()?[leaf].as_ref()?[slot].as_deref()
    }

    /// Copies an object that another heap holds too, so [`Heap::differences`] sees every write.
    #[inline]
    pub fn get_mut(&mut self, id: ObjId) -> Option<&mut Object> {
        let (branch, leaf, slot) = place(id);
        let branch = Arc::make_mut(Arc::make_mut(&mut self.root).get_mut(branch)?.as_mut()?);
        let object = Arc::make_mut(branch[leaf].as_mut()?)[slot].as_mut()?;
        if !object.is_unique() {
            let bytes = object.bytes() + size_of::<Leaf>();
            meter::allocate::<u8>(bytes);
            self.grown += bytes;
        }
        Some(Arc::make_mut(object))
    }

    /// An object that no other heap holds, and that can so be changed in place.
    #[inline(always)]
    pub(super) fn get_unshared(&mut self, id: ObjId) -> Option<&mut Object> {
        let (branch, leaf, slot) = place(id);
        let branch = Arc::get_mut(Arc::get_mut(&mut self.root)?.get_mut(branch)?.as_mut()?)?;
        Arc::get_mut(Arc::get_mut(branch[leaf].as_mut()?)?[slot].as_mut()?)
    }

    fn slot(&mut self, id: ObjId) -> &mut Option<Arc<Object>> {
        let (branch, leaf, slot) = place(id);
        let root = Arc::make_mut(&mut self.root);
        if root.len() <= branch {
            root.resize(branch + 1, None);
        }
        let branch = Arc::make_mut(root[branch].get_or_insert_with(|| Arc::new([const { None }; BRANCH])));
        &mut Arc::make_mut(branch[leaf].get_or_insert_with(|| Arc::new([const { None }; LEAF])))[slot]
    }

    pub fn charge(&mut self, bytes: usize) {
        meter::charge(cost::HEAP_WORD * (bytes as u64 / 8));
        self.grown += bytes;
        self.headroom -= bytes as isize;
    }

    pub fn put(&mut self, id: ObjId, object: Object) {
        self.charge(object.bytes());
        *self.slot(id) = Some(Arc::new(object));
    }

    pub fn add(&mut self, object: Object) -> ObjId {
        let id = self.next;
        self.next.0 += 1;
        self.put(id, object);
        id
    }

    /// The ids of objects that either heap has made or written since they were one, in order.
    pub fn differences(&self, other: &Self) -> Vec<ObjId> {
        self.differences_below(other, self.next.max(other.next))
    }

    pub fn differences_below(&self, other: &Self, end: ObjId) -> Vec<ObjId> {
        let mut ids = Vec::new();
        for branch in 0..=place(end).0 {
            let [a, b] = [self, other].map(|heap| heap.root.get(branch).and_then(Option::as_ref));
            for leaf in (0..BRANCH).take_while(|_| !same(a, b)) {
                let [a, b] = [a, b].map(|branch| branch.and_then(|branch| branch[leaf].as_ref()));
                for slot in (0..LEAF).take_while(|_| !same(a, b)) {
                    let [a, b] = [a, b].map(|leaf| leaf.and_then(|leaf| leaf[slot].as_ref()));
                    let id = ObjId(((branch * BRANCH + leaf) * LEAF + slot) as u32);
                    if !same(a, b) && id < end {
                        ids.push(id);
                    }
                }
            }
        }
        ids
    }

    pub fn ids(&self) -> Vec<ObjId> {
        self.differences(&Self::default())
    }

    /// Removes the other objects, and frees the nodes that are left empty. A node that loses nothing is not copied.
    pub fn retain(&mut self, is_kept: impl Fn(ObjId) -> bool) {
        for (high, branch) in Arc::make_mut(&mut self.root).iter_mut().enumerate() {
            for low in 0..BRANCH {
                let Some(leaves) = branch else { break };
                let Some(leaf) = &leaves[low] else { continue };
                let is_kept = |slot: usize| is_kept(ObjId(((high * BRANCH + low) * LEAF + slot) as u32));
                let (objects, kept) = (
                    leaf.iter().flatten().count(),
                    (0..LEAF).filter(|&slot| leaf[slot].is_some() && is_kept(slot)).count(),
                );
                if kept == 0 {
                    Arc::make_mut(leaves)[low] = None;
                } else if kept < objects {
                    let slots = Arc::make_mut(leaves)[low].iter_mut().flat_map(Arc::make_mut).enumerate();
                    slots.filter(|(slot, _)| !is_kept(*slot)).for_each(|(_, object)| *object = None);
                }
            }
            branch.take_if(|branch| branch.iter().all(Option::is_none));
        }
    }
}
