//! Environment variables, system properties and files as inputs. `Settings.java` and `Disk.java` ask for each once.

use strum::VariantArray;

use super::Model::Rust;
use super::{Reply, Row, reply};
use crate::job::{InputSource, SettingKind, SettingPart};
use crate::program::descriptor::Storage;
use crate::vm::{InputType, ObjId, Step, Value, Vm};

pub const MODELS: &[Row] = &[
    ("cupper/models/World.isOpen", Rust(|vm, _| reply(vm.session.open_world))),
    ("cupper/models/World.input", Rust(input)),
];

/// Any string or null, without a fork.
fn input(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (kind, name) = (SettingKind::VARIANTS[vm.pin(args[0])? as usize], vm.text(args[1])?);
    if vm.session.mode.is_concrete() {
        vm.draw(InputType::String);
    }
    vm.record(Value::Text(name), InputType::String, InputSource::Setting(kind, SettingPart::Name));
    let source = InputSource::Setting(kind, SettingPart::Value);
    let exists = vm.input(InputType::Primitive(Storage::Boolean), source)?;
    let (exists, value) = (vm.condition(exists)?, vm.input(InputType::String, source)?);
    let value = vm.reference(value)?;
    let alternatives = [(exists, value), (vm.terms.not(exists), ObjId::NULL)];
    let possible = alternatives.into_iter().filter(|alternative| alternative.0 != vm.terms.bool(false)).collect();
    reply(vm.session.either(possible))
}
