//! The names that a class file's constant pool mentions, which tell without decoding what its code cannot use.

use super::Class;
use super::classfile::{Constant, MemberName};
use super::descriptor::{self, Signature};

const UTF8: u8 = 1;
const STRING: u8 = 8;
const FIELD: u8 = 9;
const METHOD: u8 = 10;
const INTERFACE_METHOD: u8 = 11;
const NAME_AND_TYPE: u8 = 12;
const METHOD_HANDLE: u8 = 15;
const CALL_SITE: u8 = 18;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Mention {
    /// The name of a field, a method or an `invokedynamic` site.
    Member(String),
    /// A class whose constructor is called.
    Constructor(String),
    /// The name of a member that a method handle refers to, as a lambda's does to its body.
    Handle(String),
    /// The type of what an `invokedynamic` site makes.
    Made(String),
    /// A string literal.
    Text(String),
}

impl Class {
    pub fn mentions(&self) -> impl Iterator<Item = Mention> {
        let file = &self.file;
        let named = file.constants().filter_map(|index| {
            let (tag, mut reader) = file.entry(index).ok()?;
            match tag {
                STRING => file.name(reader.u16().ok()?).ok().map(Mention::Text),
                NAME_AND_TYPE => file.name(reader.u16().ok()?).ok().map(Mention::Member),
                METHOD => {
                    file.member(index).ok().filter(|it| it.name == "<init>").map(|it| Mention::Constructor(it.class))
                }
                CALL_SITE => {
                    let (_, _, site) = file.call_site(index).ok()?;
                    Some(Mention::Made(descriptor::class_name(Signature::parse(&site)?.result?).into()))
                }
                _ => None,
            }
        });
        named.chain(self.handles().map(|handle| Mention::Handle(handle.name)))
    }

    /// Whether its code may use a field or method, of whatever class, with this name and descriptor.
    pub fn may_use(&self, name: &str, descriptor: &str) -> bool {
        let file = &self.file;
        let is_member =
            |&index: &_| file.entry(index).is_ok_and(|(tag, _)| matches!(tag, FIELD | METHOD | INTERFACE_METHOD));
        let mut members = file.constants().filter(is_member).filter_map(|index| file.member(index).ok());
        members.any(|member| member.name == name && member.descriptor == descriptor)
    }

    /// Whether the internal name of a class occurs among its constants, as in a descriptor.
    pub fn may_refer_to(&self, class: &str) -> bool {
        let file = &self.file;
        let texts = file.constants().filter(|&index| file.entry(index).is_ok_and(|(tag, _)| tag == UTF8));
        texts.filter_map(|index| file.name(index).ok()).any(|text| text.contains(class))
    }

    /// The members that the method handles among its constants refer to.
    pub fn handles(&self) -> impl Iterator<Item = MemberName> {
        let file = &self.file;
        let handles = file.constants().filter(|&index| file.entry(index).is_ok_and(|(tag, _)| tag == METHOD_HANDLE));
        handles.filter_map(|index| match file.constant(index) {
            Ok(Constant::MethodHandle(_, member)) => Some(member),
            _ => None,
        })
    }
}
