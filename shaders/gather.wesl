// Turns the candidates that survive culling into packed instance data and indirect draws.
// A survivor's slot is the count of those before it in its run, so the order never varies.

import package::frame::frame;
import package::parts::{PART_MASK, parts, stored_id};
import package::survivors::{IndirectDraw, Placement, batch, candidates, survivors_before};

@group(0) @binding(8) var<storage, read_write> placements: array<Placement>;
@group(0) @binding(9) var<storage, read_write> indirect_draws: array<IndirectDraw>;
// Each hardware pass draws the runs in an order of its own.
@group(0) @binding(10) var<storage> draw_of_run: array<u32>;
@group(0) @binding(11) var<storage, read_write> scanned_draws: array<IndirectDraw>;

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) thread: vec3u) {
    let index = batch.first + thread.x;
    if index >= batch.end { return; }
    let candidate = candidates[index];
    let run = candidate.run_and_end >> 1u;
    @if(FILTERED) let counted = survivors_before(candidate.run_start, index);
    @if(!FILTERED) let counted = vec2u(index - candidate.run_start, 1u);
    // The CPU sends only what it changed, so even a count that nothing culls may be an earlier frame's.
    if (candidate.run_and_end & 1u) != 0u {
        @if(COMPUTED) scanned_draws[run].instance_count = counted.x + counted.y;
        @if(!COMPUTED && FILTERED) indirect_draws[draw_of_run[run]].instance_count = counted.x + counted.y;
    }
    if counted.y == 0u { return; }
    let slot = candidate.run_start + counted.x;
    let part = parts[(candidate.id & PART_MASK) - 1u];
    var world = transpose(mat3x4f(part.rows[0], part.rows[1], part.rows[2]));
    // The eye goes before anything is rotated, which keeps precision far from the origin.
    world[3] = (world[3] - frame.eye_high) - frame.eye_low;
    let rows = transpose(frame.view_from_world * world);
    // This also brings cofactors of any scale to about 1.
    let normal_scale = sign(determinant(mat3x3f(world[0], world[1], world[2])))
        / max(dot(world[0], world[0]), dot(world[1], world[1]));
    let shape = vec2f(select(normal_scale, 1.0, normal_scale == 0.0), part.bulge);
    placements[slot] = Placement(array(rows[0], rows[1], rows[2]), stored_id(candidate.id), run, shape);
}
