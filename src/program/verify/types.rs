//! What a register may hold. Classes are loaded only to settle an assignment that their names do not.

use rustc_hash::FxHashMap;

use crate::program::descriptor::{self, Storage};
use crate::program::ir::{Pc, Ty};
use crate::program::{ClassId, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Unset,
    Number(Ty),
    /// Null or an initialised object, by its index in [`References`].
    Reference(u32),
    /// Made by the `New` at this place, with its constructor yet to run.
    Fresh(Pc),
    /// The receiver of a constructor that has not yet called another.
    FreshThis,
}

/// For each way a value may have come, the classes it is known to belong to; a cast adds one. Null has no way.
type Ways = Vec<Vec<String>>;

#[derive(Default)]
pub struct References {
    all: Vec<Ways>,
    indices: FxHashMap<Ways, u32>,
    /// How many names have been handled.
    pub work: usize,
}

impl References {
    fn intern(&mut self, mut ways: Ways) -> Type {
        self.work += ways.iter().map(|way| way.len() * (16 + ways.len())).sum::<usize>();
        for way in &mut ways {
            way.sort_unstable();
            way.dedup();
        }
        ways.sort_unstable();
        ways.dedup();
        let implies =
            |way: &Vec<String>, other: &Vec<String>| way != other && other.iter().all(|name| way.contains(name));
        let weakest = ways.iter().filter(|way| !ways.iter().any(|other| implies(way, other))).cloned().collect();
        Type::Reference(*self.indices.entry(weakest).or_insert_with_key(|ways| {
            self.all.push(ways.clone());
            self.all.len() as u32 - 1
        }))
    }

    pub fn null(&mut self) -> Type {
        self.intern(Vec::new())
    }

    pub fn class(&mut self, name: &str) -> Type {
        self.intern(vec![vec![name.into()]])
    }

    pub fn of_descriptor(&mut self, descriptor: &str) -> Type {
        match Storage::of(descriptor) {
            Storage::Ref => self.class(descriptor::class_name(descriptor)),
            primitive => Type::Number(primitive.ty()),
        }
    }

    pub fn cast(&mut self, reference: u32, class: &str) -> Type {
        let mut ways = self.all[reference as usize].clone();
        ways.iter_mut().for_each(|way| way.push(class.into()));
        self.intern(ways)
    }

    /// The elements of an array of references.
    pub fn elements(&mut self, array: u32) -> Type {
        let element = |name: &String| {
            let descriptor = name.strip_prefix('[').filter(|element| Storage::of(element) == Storage::Ref)?;
            Some(descriptor::class_name(descriptor).to_owned())
        };
        self.intern(self.all[array as usize].iter().map(|way| way.iter().filter_map(element).collect()).collect())
    }

    pub fn merge(&mut self, a: Type, b: Type) -> Type {
        match (a, b) {
            _ if a == b => a,
            (Type::Reference(a), Type::Reference(b)) => {
                self.intern([a, b].map(|index| &self.all[index as usize][..]).concat())
            }
            _ => Type::Unset,
        }
    }

    /// Whether a value may stand where a stack map table declares `wanted`. `is_a` relates two classes.
    pub fn fits(&mut self, held: Type, wanted: Type, is_a: impl Fn(&str, &str) -> bool) -> bool {
        match (held, wanted) {
            _ if held == wanted || wanted == Type::Unset => true,
            (Type::Reference(held), Type::Reference(wanted)) => {
                let class = self.all[wanted as usize].iter().flatten().next().cloned();
                self.is(held, |name| class.as_ref().is_some_and(|class| is_a(name, class)))
            }
            _ => false,
        }
    }

    /// Whether the value, however it came, has a class that passes the test.
    pub fn is(&mut self, reference: u32, test: impl Fn(&str) -> bool) -> bool {
        let ways = &self.all[reference as usize];
        self.work += ways.iter().map(|way| 4 * way.len()).sum::<usize>();
        ways.iter().all(|way| way.iter().any(|name| test(name)))
    }
}

/// As the JVM's verifier has it, anything but an array may stand for an interface. So may it for a class that cannot be
/// loaded, which is an error only if the program comes to use it.
pub fn is_assignable(program: &Program, host: ClassId, from: &str, to: &str) -> bool {
    if from == to || to == "java/lang/Object" {
        return true;
    }
    match (from.strip_prefix('['), to.strip_prefix('[')) {
        (Some(from), Some(to)) => {
            [from, to].iter().all(|element| Storage::of(element) == Storage::Ref && descriptor::is_field(element))
                && is_assignable(program, host, descriptor::class_name(from), descriptor::class_name(to))
        }
        (Some(_), None) => matches!(to, "java/lang/Cloneable" | "java/io/Serializable"),
        (None, Some(_)) => false,
        (None, None) => program.load_from(host, to).ok().is_none_or(|to| {
            program.class(to).is_interface()
                || program.load_from(host, from).ok().is_none_or(|from| program.is_subtype(from, to))
        }),
    }
}
