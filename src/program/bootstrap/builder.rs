//! Writes the IR of a made method.

use crate::program::descriptor::{self, Signature, Storage};
use crate::program::ir::{Arg, Call, Check, ClassRef, Code, Cond, Dispatch, FieldRef, Insn, Pc, Reg, Ty};

pub const OBJECT: &str = "Ljava/lang/Object;";
pub const STRING: &str = "Ljava/lang/String;";

pub struct Builder {
    code: Code,
}

/// A forward jump that has no target yet.
pub struct Label(usize);

impl Builder {
    /// The builder, and the method's parameters.
    pub fn new(parameters: usize) -> (Self, Vec<Arg>) {
        let parameters: Vec<_> = (0..parameters as u32).map(Reg).collect();
        let args = parameters.iter().map(|&reg| Arg::Reg(reg)).collect();
        (Self { code: Code { registers: parameters.len() as u32, parameters, ..Code::default() } }, args)
    }

    pub fn finish(mut self, result: Option<Arg>) -> Code {
        self.emit(Insn::Return(result));
        self.code
    }

    pub fn emit(&mut self, insn: Insn) {
        self.code.insns.push(insn);
    }

    pub fn produce(&mut self, insn: impl FnOnce(Reg) -> Insn) -> Arg {
        let dst = Reg(self.code.registers);
        self.code.registers += 1;
        self.emit(insn(dst));
        Arg::Reg(dst)
    }

    pub fn jump_if(&mut self, a: Arg, cond: Cond, b: Arg, ty: Ty) -> Label {
        self.emit(Insn::If { cond, ty, a, b, unordered: false, target: 0 });
        Label(self.code.insns.len() - 1)
    }

    pub fn jump_unless(&mut self, truth: Arg) -> Label {
        self.jump_if(truth, Cond::Eq, Arg::Int(0), Ty::Int)
    }

    pub fn bind(&mut self, labels: impl IntoIterator<Item = Label>) {
        let here = self.code.insns.len() as Pc;
        for Label(jump) in labels {
            self.code.insns[jump].for_each_target(|target| *target = here);
        }
        self.emit(Insn::Meet { looping: false });
    }

    pub fn text(&mut self, units: &[u16]) -> Arg {
        self.produce(|dst| Insn::Text { dst, units: units.into() })
    }

    pub fn string(&mut self, text: &str) -> Arg {
        self.text(&text.encode_utf16().collect::<Vec<_>>())
    }

    pub fn mirror(&mut self, class: &str) -> Arg {
        self.produce(|dst| Insn::Mirror { dst, class: ClassRef::new(class) })
    }

    /// An `Object[]` of values with these field descriptors.
    pub fn boxes(&mut self, values: &[Arg], descriptors: &[&str]) -> Arg {
        let (class, lengths) = (ClassRef::new("[Ljava/lang/Object;"), [Arg::Int(values.len() as i32)].into());
        let array = self.produce(|dst| Insn::NewArray { dst, class, lengths });
        for ((&value, descriptor), index) in values.iter().zip(descriptors).zip(0..) {
            let value = self.adapt(value, descriptor, OBJECT);
            self.emit(Insn::Store { storage: Storage::Ref, array, index: Arg::Int(index), value });
        }
        array
    }

    /// Casts an object to a field descriptor. A primitive must come in exactly its own box.
    pub fn unbox(&mut self, object: Arg, to: &str) -> Arg {
        match Storage::of(to) {
            Storage::Ref => self.adapt(object, OBJECT, to),
            primitive => self.adapt(object, &descriptor::of_class(primitive.box_class()), to),
        }
    }

    pub fn allocate(&mut self, class: &str) -> Arg {
        self.produce(|dst| Insn::New { dst, class: ClassRef::new(class) })
    }

    pub fn get(&mut self, object: Arg, class: &str, name: &str, descriptor: &str) -> Arg {
        self.produce(|dst| Insn::GetField { dst, object, field: FieldRef::new(class, name, descriptor, false) })
    }

    pub fn instance_of(&mut self, object: Arg, class: &str) -> Arg {
        self.produce(|dst| Insn::InstanceOf { dst, object, class: ClassRef::new(class) })
    }

    pub fn cast(&mut self, object: Arg, class: &str) {
        if class != "java/lang/Object" {
            self.emit(Insn::Check(Check::Cast(object, ClassRef::new(class))));
        }
    }

    /// The result, or `Null` from a void method.
    pub fn call(&mut self, dispatch: Dispatch, class: &str, name: &str, descriptor: &str, args: &[Arg]) -> Arg {
        if let (Some(&receiver), true) = (args.first(), dispatch != Dispatch::Static) {
            self.emit(Insn::Check(Check::Null(receiver)));
        }
        let mut call = Call::new(dispatch, class, name, descriptor, args.to_vec());
        if Signature::parse(descriptor).is_none_or(|signature| signature.result.is_none()) {
            self.emit(Insn::Invoke(call));
            return Arg::Null;
        }
        self.produce(|dst| {
            call.dst = Some(dst);
            Insn::Invoke(call)
        })
    }

    /// Casts, boxes, unboxes or widens between two field descriptors, as `LambdaMetafactory` specifies.
    pub fn adapt(&mut self, value: Arg, from: &str, to: &str) -> Arg {
        match (Storage::of(from), Storage::of(to)) {
            _ if from == to => value,
            (Storage::Ref, Storage::Ref) => {
                self.cast(value, descriptor::class_name(to));
                value
            }
            (Storage::Ref, target) => {
                let boxed = Storage::of_box(descriptor::class_name(from));
                let numeric = !matches!(target, Storage::Boolean | Storage::Char);
                let class =
                    if boxed.is_none() && numeric { "java/lang/Number" } else { boxed.unwrap_or(target).box_class() };
                let held = boxed.unwrap_or(target);
                self.cast(value, class);
                let (name, descriptor) = (format!("{}Value", held.keyword()), format!("(){}", held.descriptor()));
                let unboxed = self.call(Dispatch::Virtual, class, &name, &descriptor, &[value]);
                self.adapt(unboxed, held.descriptor(), to)
            }
            (source, Storage::Ref) => {
                let held = Storage::of_box(descriptor::class_name(to)).unwrap_or(source);
                let value = self.adapt(value, from, held.descriptor());
                let descriptor = format!("({})L{};", held.descriptor(), held.box_class());
                self.call(Dispatch::Static, held.box_class(), "valueOf", &descriptor, &[value])
            }
            (source, to) if source.ty() == to.ty() => value,
            (source, to) => self.produce(|dst| Insn::Convert { from: source.ty(), to, dst, a: value }),
        }
    }
}
