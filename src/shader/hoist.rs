//! Makes a kernel read its uniforms once, before any branch. Under a branch or in a loop, lavapipe
//! fetches every word of a uniform separately for each lane.

use rustc_hash::FxHashMap;
use wgpu::naga::{
    AddressSpace, Block, Expression, Function, GlobalVariable, Handle, Module, Span, Statement, TypeInner,
};

type Global = Handle<GlobalVariable>;

/// Points reads of uniform structs at private copies, which the entry points fill first. Arrays stay
/// where they are, since a copy that is indexed could not live in registers.
pub(crate) fn hoist_uniforms(module: &mut Module) {
    let Module { types, global_variables, functions, entry_points, .. } = module;
    let mut copies: FxHashMap<Global, Global> = FxHashMap::default();
    let mut members_read: Vec<(Global, u32)> = Vec::new();
    let all = functions.iter_mut().map(|(_, function)| function);
    for function in all.chain(entry_points.iter_mut().map(|entry| &mut entry.function)) {
        for (mention, uniform, index) in members_of_globals(function) {
            let GlobalVariable { space, ty, .. } = global_variables[uniform];
            let (AddressSpace::Uniform, TypeInner::Struct { members, .. }) = (space, &types[ty].inner) else {
                continue;
            };
            if matches!(types[members[index as usize].ty].inner, TypeInner::Array { .. }) {
                continue;
            }
            let copy = copies.entry(uniform).or_insert_with(|| {
                let bound = global_variables[uniform].clone();
                let private = GlobalVariable { name: None, space: AddressSpace::Private, binding: None, ..bound };
                global_variables.append(private, Span::UNDEFINED)
            });
            function.expressions[mention] = Expression::GlobalVariable(*copy);
            members_read.push((uniform, index));
        }
    }
    // A steady order keeps the driver's shader cache valid.
    members_read.sort_unstable();
    members_read.dedup();
    for function in entry_points.iter_mut().map(|entry| &mut entry.function) {
        let rest = std::mem::replace(&mut function.body, Block::new());
        members_read.iter().for_each(|&(uniform, index)| copy_member(function, [uniform, copies[&uniform]], index));
        function.body.extend_block(rest);
    }
}

/// Each `global.member`: the expression that names the global, the global, and the member's index.
fn members_of_globals(function: &Function) -> Vec<(Handle<Expression>, Global, u32)> {
    let member = |(_, expression): (_, &Expression)| {
        let &Expression::AccessIndex { base, index } = expression else { return None };
        let Expression::GlobalVariable(global) = function.expressions[base] else { return None };
        Some((base, global, index))
    };
    function.expressions.iter().filter_map(member).collect()
}

fn copy_member(function: &mut Function, from_and_to: [Global; 2], index: u32) {
    let Function { expressions, body, .. } = function;
    let bases = from_and_to.map(|global| expressions.append(Expression::GlobalVariable(global), Span::UNDEFINED));
    let first = expressions.len();
    let [from, to] = bases.map(|base| expressions.append(Expression::AccessIndex { base, index }, Span::UNDEFINED));
    let value = expressions.append(Expression::Load { pointer: from }, Span::UNDEFINED);
    body.push(Statement::Emit(expressions.range_from(first)), Span::UNDEFINED);
    body.push(Statement::Store { pointer: to, value }, Span::UNDEFINED);
}
