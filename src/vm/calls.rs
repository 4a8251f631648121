//! Calls and returns.

use smallvec::SmallVec;

use super::models::{self, Model, Reply};
use super::step::Next;
use super::{Frame, OnReturn, Step, Stop, Value, Vm};
use crate::job::Reason;
use crate::program::ir::{Call, Code, Dispatch, Insn};
use crate::program::{ClassId, Method, MethodId};

impl<'a> Vm<'a> {
    #[inline]
    pub(super) fn invoke(&mut self, from: ClassId, call: &Call, base: usize) -> Step<Next> {
        let mut target = self.program.resolve_call(from, call)?;
        if let Some(stubs) = self.session.stubs.as_ref().filter(|_| from.is_user()).cloned()
            && let Some(result) = self.stub(&stubs, call, target, call.args.first().map(|&arg| self.get(base, arg)))?
        {
            return Ok(self.deliver(call, base, result));
        }
        match call.dispatch {
            Dispatch::Static => drop(self.initialised(target.class)?),
            Dispatch::Special => {}
            Dispatch::Virtual => target = self.select(self.get(base, call.args[0]), target)?,
        }
        let method = self.program.method(target);
        if method.has_code() && models::model_of(self.program, method).is_none() {
            let code = self.program.code(method)?;
            let callee_base = self.open_frame(target, code, OnReturn::Deliver);
            for (parameter, &arg) in code.parameters.iter().zip(&call.args) {
                self.state.thread.registers[callee_base + parameter.0 as usize] = self.get(base, arg);
            }
            return if self.session.mode.is_proof() && target.class.is_user() {
                Err(Stop::Entered)
            } else {
                Ok(Next::Frame)
            };
        }
        let mut args = SmallVec::<[Value; 6]>::new();
        call.args.iter().for_each(|&arg| args.push(self.argument(base, arg)));
        let variables = self.state.variables;
        match self.call_model(method, &args) {
            Ok(Some(result)) => Ok(self.deliver(call, base, result)),
            Ok(None) => Ok(Next::Frame),
            Err(stop) => {
                if matches!(stop, Stop::Branch(..) | Stop::Assume(_) | Stop::Switch | Stop::Blocked(_)) {
                    self.state.variables = variables;
                }
                Err(stop)
            }
        }
    }

    #[inline]
    fn deliver(&mut self, call: &Call, base: usize, result: Value) -> Next {
        if let Some(dst) = call.dst {
            self.state.thread.registers[base + dst.0 as usize] = result;
        }
        Next::Following
    }

    /// The method that a virtual call runs. A guarded receiver is split only if its objects disagree.
    #[inline]
    pub fn select(&mut self, receiver: Value, named: MethodId) -> Step<MethodId> {
        if let Value::Either(_) = receiver {
            let objects = self.guarded(receiver)?.into_iter().filter(|alternative| !alternative.1.is_null());
            let mut targets = objects.map(|(_, id)| self.select(id.into(), named).ok());
            if let Some(Some(first)) = targets.next()
                && targets.all(|target| target == Some(first))
            {
                return Ok(first);
            }
        }
        let receiver = self.reference(receiver)?;
        let class = self.class_of(receiver)?;
        // A model's own object may be of an abstract class, whose methods then have models too.
        if class == named.class {
            return Ok(named);
        }
        Ok(self.session.select(self.program, class, named)?)
    }

    /// The result of a method that may have a model, or `None` once a frame has been pushed for it.
    fn call_model(&mut self, method: &'a Method, args: &[Value]) -> Step<Option<Value>> {
        self.callee = method.id;
        let reply = match models::model_of(self.program, method) {
            Some(Model::Rust(model)) => {
                if self.has_threads() {
                    self.before_model(method, args)?;
                }
                model(self, args)?
            }
            Some(Model::Java(name)) => self.java_model(name, args)?,
            Some(Model::JavaIn(class)) => {
                let model = models::counterpart(self.program, class, method).ok_or_else(|| self.ill_typed())?;
                self.initialised(model.class)?;
                self.in_place_of_callee(Reply::Call(model, args.to_vec()))
            }
            Some(Model::Unusable) => Reply::Value(Value::Unset),
            Some(Model::GivesUp(gap)) => return Err(gap(self)),
            None => Reply::Bytecode,
        };
        match reply {
            Reply::Value(value) => Ok(Some(value)),
            Reply::Void => Ok(Some(Value::Unset)),
            Reply::Call(target, args) => self.call_model(self.program.method(target), &args),
            Reply::Bytecode if method.has_code() => self.push_frame(method.id, args, OnReturn::Deliver).map(|()| None),
            Reply::Bytecode => {
                let mut detail = format!("the native method {} has no model", self.program.describe(method.id));
                if self.program_call() != method.id {
                    detail += &format!(", and {} needs it", self.program.describe(self.program_call()));
                }
                Err(Stop::gap(Reason::ContextLoss, detail))
            }
        }
    }

    #[inline(always)]
    pub(super) fn open_frame(&mut self, method: MethodId, code: &Code, on_return: OnReturn) -> usize {
        let base = self.state.thread.registers.len();
        self.state.thread.registers.resize(base + code.registers as usize, Value::Unset);
        self.state.thread.frames.push(Frame { method, pc: 0, base: base as u32, on_return });
        base
    }

    /// Enters a method's own bytecode, whether or not it has a model.
    pub fn push_frame(&mut self, method: MethodId, args: &[Value], on_return: OnReturn) -> Step<()> {
        let code = self.program.code(self.program.method(method))?;
        let base = self.open_frame(method, code, on_return);
        for (parameter, &arg) in code.parameters.iter().zip(args) {
            self.state.thread.registers[base + parameter.0 as usize] = arg;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn pop_frame(&mut self) -> Option<Frame> {
        let frame = self.state.thread.frames.pop()?;
        self.state.thread.registers.truncate(frame.base as usize);
        Some(frame)
    }

    /// Returns from the innermost frame.
    #[inline]
    pub fn leave(&mut self, result: Value) -> Step<()> {
        if let [_] = self.state.thread.frames[..] {
            models::run_shutdown_hook(self, "run")?;
            self.state.thread.result = Some(result);
            return Err(Stop::Returned);
        }
        match (self.pop_frame().map(|frame| frame.on_return), self.state.thread.frames.last_mut()) {
            (Some(OnReturn::Deliver), Some(caller)) => {
                let code = self.program.code(self.program.method(caller.method))?;
                if let Insn::Invoke(call) = &code.insns[caller.pc as usize]
                    && let Some(dst) = call.dst
                {
                    self.state.thread.registers[(caller.base + dst.0) as usize] = result;
                }
                caller.pc += 1;
            }
            (Some(OnReturn::Throw(throwable)), _) => self.unwind(throwable)?,
            _ => {}
        }
        Ok(())
    }

    /// A method of the JDK or a model, written `java/lang/String.length()I`. The descriptor may be left out; then
    /// the first method of that name with `arguments` arguments, counting a receiver, is meant.
    pub fn method_named(&self, path: &str, arguments: usize) -> Step<&'a Method> {
        let (class, name, descriptor) = models::split_path(path);
        let methods = self.program.lineage(self.program.load(class)?).flat_map(|class| &class.methods);
        let found = methods.filter(|method| method.name == name).find(|method| match descriptor {
            "" => method.signature().parameters.len() + usize::from(!method.is_static()) == arguments,
            _ => method.descriptor == descriptor,
        });
        found.ok_or_else(|| Stop::unsupported(format!("this JDK has no method {path}")))
    }

    /// A reply that calls a method named as for [`Vm::method_named`], virtually unless it is static or a constructor.
    pub fn tail_call(&mut self, path: &str, args: &[Value]) -> Step<Reply> {
        let method = self.method_named(path, args.len())?;
        let target = if method.is_static() {
            self.initialised(method.id.class)?;
            method.id
        } else if method.name == "<init>" {
            method.id
        } else {
            let receiver = self.non_null(args[0])?;
            self.select(receiver.into(), method.id)?
        };
        Ok(Reply::Call(target, args.to_vec()))
    }

    /// A reply that runs `Class.method` of `cupper.models` in place of the callee.
    pub fn java_model(&mut self, name: &str, args: &[Value]) -> Step<Reply> {
        self.tail_call(&format!("cupper/models/{name}"), args).map(|call| self.in_place_of_callee(call))
    }

    /// A model that calls the very method that it stands for gets that method's own bytecode.
    fn in_place_of_callee(&self, call: Reply) -> Reply {
        match call {
            Reply::Call(model, _) if self.caller() == Some(model) => Reply::Bytecode,
            call => call,
        }
    }

    /// Runs a static method, named as for [`Vm::method_named`], and then the running instruction again.
    pub fn call_first(&mut self, path: &str, args: &[Value]) -> Step<Reply> {
        let method = self.method_named(path, args.len())?;
        self.initialised(method.id.class)?;
        self.push_frame(method.id, args, OnReturn::Retry)?;
        Err(Stop::Redirected)
    }

    /// The method that called the running model.
    pub fn caller(&self) -> Option<MethodId> {
        self.state.thread.frames.last().map(|frame| frame.method)
    }

    /// The JDK method through which the program's own code reached the running model; it may be that model.
    pub fn program_call(&self) -> MethodId {
        let inside = self.state.thread.frames.iter().rev().take_while(|frame| !frame.method.class.is_user());
        let visible = inside.filter(|frame| !self.program.class(frame.method.class).hidden);
        visible.last().map_or(self.callee, |frame| frame.method)
    }

    /// Whether the running model was called by the program's own code, directly or through a method reference.
    pub fn called_by_program(&self) -> bool {
        self.caller().is_some_and(|caller| caller.class.is_user())
    }
}
