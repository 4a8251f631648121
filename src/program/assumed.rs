//! What no strategy looks at, where a class's code could tell.

use super::Class;
use super::bootstrap::logging;
use crate::job::Assumption;

/// Every verdict takes stack and heap as unlimited, but it is worth saying to a program that names one of these.
const EXHAUSTION: [&str; 3] =
    ["java/lang/StackOverflowError", "java/lang/OutOfMemoryError", "java/lang/VirtualMachineError"];

impl Class {
    /// What a verdict rests on if it has used this class of the program.
    pub fn assumptions(&self) -> impl Iterator<Item = Assumption> + use<> {
        let used = [
            self.file.has_any_name(&EXHAUSTION).then_some(Assumption::UnlimitedMemory),
            self.method("finalize", "()V").map(|_| Assumption::NoCollection),
            logging::is_used_by(self).then_some(Assumption::SilentLoggers),
        ];
        used.into_iter().flatten()
    }
}
