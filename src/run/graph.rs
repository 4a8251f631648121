//! Which of a program's own classes can lead to the code of others.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{Class, ClassId, Program};

pub struct Graph<'p> {
    pub classes: Vec<&'p Class>,
    /// For each class, those that name it and those above it, through which its methods are called.
    users: FxHashMap<ClassId, Vec<ClassId>>,
    named: FxHashMap<ClassId, Vec<&'p Class>>,
}

impl<'p> Graph<'p> {
    pub fn of(program: &'p Program) -> Self {
        let loaded = program.files().own_classes().into_iter().filter_map(|name| program.load(&name).ok());
        let classes: Vec<_> = loaded.filter(|id| id.is_user()).map(|id| program.class(id)).collect();
        let by_name: FxHashMap<&str, &Class> = classes.iter().map(|&class| (&*class.name, class)).collect();
        let (mut users, mut named) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for class in &classes {
            let others: Vec<_> = class.file.named_classes().filter_map(|name| by_name.get(&*name).copied()).collect();
            others.iter().for_each(|other| users.entry(other.id).or_default().push(class.id));
            users.entry(class.id).or_default().extend(class.supertypes.iter().filter(|above| above.is_user()));
            named.insert(class.id, others);
        }
        Self { classes, users, named }
    }

    /// The program's own classes that a class names.
    pub fn named_by(&self, class: &Class) -> &[&'p Class] {
        self.named.get(&class.id).map_or(&[], Vec::as_slice)
    }

    /// These classes, and all that can lead to them.
    pub fn reaching(&self, classes: impl IntoIterator<Item = ClassId>) -> FxHashSet<ClassId> {
        let (mut found, mut pending) = (FxHashSet::default(), Vec::from_iter(classes));
        while let Some(class) = pending.pop() {
            if found.insert(class) {
                pending.extend(self.users.get(&class).into_iter().flatten());
            }
        }
        found
    }
}
