//! Chooses which nodes of a [`Graph`] are computed, in what order, and how long each is kept.

use std::collections::HashMap;

use super::graph::{Graph, Node, Op, Value};

/// The nodes that `roots` depend on, in the graph's order.
fn needed(graph: &Graph, roots: &[Value]) -> Vec<Value> {
    let mut companions = HashMap::<_, Vec<_>>::new();
    for value in graph.values() {
        if let Node::Store([owner, ..]) | Node::End(owner) = graph[value].node {
            companions.entry(owner).or_default().push(value);
        }
    }
    let (mut is_needed, mut pending) = (vec![false; graph.len()], roots.to_vec());
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_needed[value.index()], true) {
            pending.extend(graph[value].node.operands());
            pending.extend(graph[value].region);
            pending.extend(companions.get(&value).into_iter().flatten());
        }
    }
    graph.values().filter(|it| is_needed[it.index()]).collect()
}

/// The nodes that `roots` depend on, with the uniform ones first. A result that one operation
/// alone reads is followed by it where possible, so that it can stay in the accumulator.
pub fn order(graph: &Graph, roots: &[Value]) -> Vec<Value> {
    let (mut order, varying): (Vec<_>, Vec<_>) =
        needed(graph, roots).into_iter().partition(|&it| graph[it].uniform);
    let mut only_user = HashMap::new();
    for &user in &varying {
        for &used in graph[user].node.operands() {
            let only = only_user.entry(used).or_insert(Some(user));
            *only = only.filter(|&it| it == user);
        }
    }
    let mut is_placed: Vec<_> = graph.values().map(|it| graph[it].uniform).collect();
    // A copy reads a variable, and so must keep its place.
    let may_move = |value: Value| matches!(graph[value].node, Node::Math(op, _) if op != Op::Copy);
    for first in varying {
        let mut next = Some(first);
        while let Some(value) = next.filter(|it| !is_placed[it.index()]) {
            is_placed[value.index()] = true;
            order.push(value);
            next = only_user.get(&value).copied().flatten().filter(|&user| {
                let is_ready = graph[user].node.operands().iter().all(|it| is_placed[it.index()]);
                is_ready
                    && may_move(value)
                    && may_move(user)
                    && graph[user].region == graph[value].region
            });
        }
    }
    order
}

/// For each place in the order, the values that nothing reads after it.
pub fn last_uses(graph: &Graph, order: &[Value], roots: &[Value]) -> Vec<Vec<Value>> {
    let mut ends = HashMap::new();
    for (at, &value) in order.iter().enumerate() {
        if let Node::End(region) = graph[value].node {
            ends.insert(region, at);
        }
    }
    let mut last = vec![None; graph.len()];
    for (at, &user) in
        order.iter().enumerate().filter(|it| !matches!(graph[*it.1].node, Node::Part(..)))
    {
        for &used in graph[user].node.operands().iter().filter(|&&it| !graph[it].uniform) {
            // What a loop reads from outside it is read again in its next pass.
            let regions = std::iter::successors(Some(user), |&it| graph[it].region);
            let loops = regions.filter(|&it| it > used && matches!(graph[it].node, Node::Loop(..)));
            last[used.index()] =
                last[used.index()].max(Some(loops.last().map_or(at, |it| ends[&it])));
        }
    }
    roots.iter().for_each(|it| last[it.index()] = None);
    let mut released = vec![Vec::new(); order.len()];
    for &value in order {
        if let Some(at) = last[value.index()] {
            released[at].push(value);
        }
    }
    released
}
