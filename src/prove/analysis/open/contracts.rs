//! The JDK's methods whose contract is short: any result of their type, and a few exceptions. A row stands for every
//! implementation that an input may have.

use super::inputs::{Home, Provenance};
use crate::job::Assumption;
use crate::program::descriptor::{self, Storage};
use crate::program::{ClassId, Method};
use crate::prove::analysis::analyser::{Analyser, Exits, Step};
use crate::prove::analysis::domain::{AbstractState, Mark, Object, Target, Value};
use crate::prove::usage::{Generic, MOST_CHECKED};

const INDEX: &str = "java/lang/IndexOutOfBoundsException";
const ARGUMENT: &str = "java/lang/IllegalArgumentException";
const STATE: &str = "java/lang/IllegalStateException";
const NO_ELEMENT: &str = "java/util/NoSuchElementException";
const CAST: &str = "java/lang/ClassCastException";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Changes nothing, and does not return null.
    Query,
    /// Changes nothing, and may return null.
    Lookup,
    /// May change what its receiver holds, and may return null.
    Update,
}

#[derive(Clone, Copy)]
pub struct Contract {
    kind: Kind,
    throws: &'static [&'static str],
}

use Kind::{Lookup, Query, Update};

/// A type, its methods, and their contract. A method is a name, or a name and the start of its descriptor.
#[rustfmt::skip]
const ROWS: &[(&str, &str, Kind, &[&str])] = &[
    ("java/lang/Class", "isArray isInterface isPrimitive isEnum isAnonymousClass isLocalClass isMemberClass \
        isAssignableFrom getModifiers getTypeName", Query, &[]),
    ("java/lang/Class", "getComponentType getSuperclass getEnclosingClass getCanonicalName", Lookup, &[]),
    ("java/math/BigInteger", "signum compareTo negate abs min max bitLength", Query, &[]),
    ("java/math/BigDecimal", "signum compareTo negate() abs() min max scale precision", Query, &[]),
    ("java/util/List", "listIterator()", Query, &[]),
    ("java/util/List", "listIterator(I", Query, &[INDEX]),
    ("java/util/List", "subList", Query, &[INDEX, ARGUMENT]),
    ("java/util/Deque", "descendingIterator", Query, &[]),
    ("java/util/Deque", "removeFirstOccurrence removeLastOccurrence", Update, &[]),
    ("java/util/SortedSet", "comparator", Lookup, &[]),
    ("java/util/SortedSet", "first last", Lookup, &[NO_ELEMENT]),
    ("java/util/SortedSet", "headSet tailSet subSet", Query, &[ARGUMENT]),
    ("java/util/NavigableSet", "lower floor ceiling higher", Lookup, &[]),
    ("java/util/NavigableSet", "descendingSet descendingIterator", Query, &[]),
    ("java/util/NavigableSet", "pollFirst pollLast", Update, &[]),
    ("java/util/SortedMap", "comparator", Lookup, &[]),
    ("java/util/SortedMap", "firstKey lastKey", Lookup, &[NO_ELEMENT]),
    ("java/util/SortedMap", "headMap tailMap subMap", Query, &[ARGUMENT]),
    ("java/util/NavigableMap", "lowerKey floorKey ceilingKey higherKey lowerEntry floorEntry ceilingEntry higherEntry \
        firstEntry lastEntry", Lookup, &[]),
    ("java/util/NavigableMap", "descendingMap descendingKeySet navigableKeySet", Query, &[]),
    ("java/util/NavigableMap", "pollFirstEntry pollLastEntry", Update, &[]),
    ("java/util/Map", "remove replace", Update, &[]),
    ("java/util/Map$Entry", "getKey getValue", Lookup, &[]),
    ("java/util/Map$Entry", "setValue", Update, &[]),
    ("java/util/ListIterator", "hasPrevious nextIndex previousIndex", Query, &[]),
    ("java/util/ListIterator", "previous", Update, &[NO_ELEMENT]),
    ("java/util/ListIterator", "add", Update, &[]),
    ("java/util/ListIterator", "set", Update, &[STATE]),
    ("java/util/concurrent/BlockingQueue", "remainingCapacity", Query, &[]),
    ("java/util/concurrent/BlockingQueue", "put take offer poll", Update, &[]),
    ("java/util/concurrent/BlockingDeque", "putFirst putLast takeFirst takeLast offerFirst offerLast pollFirst pollLast",
        Update, &[]),
    ("java/util/concurrent/Future", "isDone isCancelled", Query, &[]),
    ("java/util/concurrent/ExecutorService", "isShutdown isTerminated awaitTermination", Query, &[]),
];

impl Analyser<'_> {
    pub(super) fn contract(&self, receiver: ClassId, method: &Method) -> Option<Contract> {
        let spelled = format!("{}{}", method.name, method.descriptor);
        let is_listed = |listed: &str| listed == method.name || listed.contains('(') && spelled.starts_with(listed);
        let row = ROWS.iter().find(|row| row.1.split(' ').any(is_listed) && self.extends(receiver, row.0))?;
        Some(Contract { kind: row.2, throws: row.3 })
    }

    /// Whether a container or an iterator throws only what its type documents. One of unknown origin may run the
    /// program's code, as a sorted set or a stream does, and is trusted only where the program's own ones are.
    pub(super) fn keeps_contract(&self, object: Object) -> bool {
        if self.provenance(object) != Provenance::Unknown {
            return true;
        }
        let mut families = ["java/lang/Iterable", "java/util/Map", "java/util/Iterator"].into_iter();
        let family = families.find(|family| self.extends(self.sites.of(object).class, family));
        let family = family.and_then(|family| self.program.load(family).ok());
        let is_trusted = family.is_some_and(|family| self.usage().subtypes(family).len() > MOST_CHECKED);
        if is_trusted {
            self.rely_on(Assumption::OwnClassesKeepContracts);
        }
        is_trusted
    }

    pub(super) fn call_by_contract(
        &mut self,
        mut state: AbstractState,
        method: &Method,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step {
        // A view or an iterator lets other code at a local container.
        self.publish(&mut state, &arguments[0], None)?;
        let receivers = self.target(&state, &arguments[0])?.objects;
        let contracts = receivers.iter().map(|&it| {
            self.contract(self.sites.of(it).class, method).or_else(|| self.contract(method.id.class, method))
        });
        let Some(contract) = contracts.flatten().next() else { return self.decline("a call has no contract") };
        let is_given = receivers.iter().all(|&it| self.provenance(it) == Provenance::Given);
        let is_mirror = self.program.class(method.id.class).name == "java/lang/Class";
        let is_collection = self.program.class(method.id.class).package().starts_with("java/util");
        let mut throws = contract.throws.to_vec();
        for target in arguments[1..].iter().filter_map(|argument| state.target(argument)) {
            let is_lawful = |&it: &_| self.is_value(it) || self.is_well_behaved(it);
            if !is_mirror && !target.objects.iter().all(is_lawful) {
                return self.decline(format_args!("{} may call the program back", self.program.describe(method.id)));
            }
            throws.extend(target.null.then_some("java/lang/NullPointerException"));
            throws.extend((!is_given && is_collection).then_some(CAST));
        }
        let changes_receiver = contract.kind == Update;
        let is_iterator = self.extends(method.id.class, "java/util/Iterator");
        let may_fail = |&it: &Object| {
            self.provenance(it) == Provenance::Unknown && (changes_receiver || is_iterator && !self.keeps_contract(it))
        };
        if receivers.iter().any(may_fail) || changes_receiver && receivers.iter().any(|&it| self.is_stand_in(it)) {
            throws.push("java/lang/RuntimeException");
        }
        if !is_mirror {
            self.rely_on(Assumption::WellBehavedImplementations);
        }
        if contract.kind == Update {
            self.update_by_contract(&mut state, arguments)?;
        }
        for exception in throws {
            self.raise(&state, exception, &mut exits.thrown)?;
        }
        self.throw_checked(&state, method, exits)?;
        let result = match method.signature().result {
            None => Value::Unknown,
            Some(result) if Storage::of(result) != Storage::Ref => Value::any(Storage::of(result)),
            Some(result) => {
                let receiver = self.given_type(receivers[0]).filter(|_| receivers.len() == 1);
                let erased = Generic::raw(self.class(descriptor::class_name(result))?);
                let ty = Generic::of_result(self.program, method, receiver.as_ref()).unwrap_or(erased);
                // The order of a client's sorted collection is the client's too.
                let objects = match is_given && method.name == "comparator" {
                    true => self.given(&mut state, &ty, Home::Elsewhere)?,
                    false => self.unknown(&mut state, ty.class)?,
                };
                Value::Refs(Target { null: contract.kind != Query, ..objects })
            }
        };
        exits.give(state, result);
        Ok(())
    }

    fn update_by_contract(&mut self, state: &mut AbstractState, arguments: &[Value]) -> Step {
        self.rely_on(Assumption::ModifiableCollections);
        for argument in &arguments[1..] {
            self.publish(state, argument, None)?;
        }
        let receiver = self.target(state, &arguments[0])?;
        self.forget_contents(state, |other| other.overlaps(&receiver));
        self.unsettle_owner(state, &arguments[0])?;
        state.add_mark(Mark::Polluted);
        Ok(())
    }
}
