extends "suite.gd"
## Baked levels, against the rays of Godot's own physics.

var askew := Transform3D(Basis.from_euler(Vector3(0.3, 0.8, -0.2)), Vector3(0.2, 0.1, -0.3))


## Rays from above must meet the same node at the same place in both.
func expect_same_surface(level: Node3D, what: String, tolerance: float = 2e-3) -> void:
	var server := await serve(level)
	await physics_frame
	await physics_frame
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var hits := 0
	var wrong := 0
	for ray in 1000:
		var from := Vector3(random.randf_range(-3, 3), 20, random.randf_range(-3, 3))
		var to := from + Vector3(0.3, -40, 0.2)
		var ours := server.cast_ray(from, to)
		var theirs := level.get_world_3d().direct_space_state.intersect_ray(PhysicsRayQueryParameters3D.create(from, to))
		hits += int(not theirs.is_empty())
		if ours.is_empty() or theirs.is_empty():
			wrong += int(ours.is_empty() != theirs.is_empty())
		else:
			wrong += int(ours.position.distance_to(theirs.position) > tolerance or ours.collider != theirs.collider)
	expect(hits > 20 and wrong == 0, "%s to agree, but %d of %d hits differ" % [what, wrong, hits])
	server.free()
	level.free()


func expect_same_shape(shape: Shape3D, place: Transform3D) -> void:
	var level := Node3D.new()
	add_solid(level, StaticBody3D.new(), shape, place)
	await expect_same_surface(level, "%s at %s" % [shape.get_class(), place])


func test_the_build_gives_the_golden_bits() -> void:
	expect(BackspinGame.self_test() == "", "self_test to pass")


func test_primitives_turned_scaled_and_mirrored() -> void:
	for shape: Shape3D in [box(Vector3(1, 2, 1.5)), SphereShape3D.new(), CapsuleShape3D.new(), CylinderShape3D.new()]:
		await expect_same_shape(shape, askew.scaled_local(Vector3.ONE * 2))
	await expect_same_shape(box(Vector3.ONE), askew.scaled_local(Vector3(-1, 2, 3)))
	await expect_same_shape(box(Vector3(3, 0.004, 3)), askew)
	await expect_same_shape(WorldBoundaryShape3D.new(), askew)


func test_hulls_of_few_and_of_many_corners_and_a_mesh() -> void:
	var globe := SphereMesh.new()
	globe.radial_segments = 12
	globe.rings = 8
	for shape: Shape3D in [PrismMesh.new().create_convex_shape(), globe.create_convex_shape(), TorusMesh.new().create_trimesh_shape()]:
		await expect_same_shape(shape, askew.scaled_local(Vector3.ONE * 2))


func test_height_maps_upright_and_turned() -> void:
	var map := HeightMapShape3D.new()
	map.map_width = 6
	map.map_depth = 5
	map.map_data = PackedFloat32Array(range(30).map(func(index: int) -> float: return sin(index * index)))
	await expect_same_shape(map, at(0.3, 1, 0.1).scaled_local(Vector3.ONE * 0.8))
	await expect_same_shape(map, askew)


func test_csg_and_a_collision_polygon() -> void:
	var level := Node3D.new()
	var block := CSGBox3D.new()
	block.use_collision = true
	block.size = Vector3(3, 2, 3)
	block.transform = askew
	var hole := CSGSphere3D.new()
	hole.operation = CSGShape3D.OPERATION_SUBTRACTION
	hole.radius = 1.3
	block.add_child(hole)
	level.add_child(block)
	var polygon := CollisionPolygon3D.new()
	polygon.polygon = [Vector2(1, 2), Vector2(3, 2), Vector2(3, 4), Vector2(2, 2.5), Vector2(1, 3)]
	level.add_child(StaticBody3D.new())
	level.get_child(1).add_child(polygon)
	await expect_same_surface(level, "CSG")


func test_a_grid_map_with_turned_cells() -> void:
	var library := MeshLibrary.new()
	library.create_item(3)
	library.set_item_shapes(3, [PrismMesh.new().create_convex_shape(), at(0.2, 0, 0), box(Vector3(0.3, 1, 0.6)), at(-0.5, 0, 0.4)])
	var grid := GridMap.new()
	grid.mesh_library = library
	grid.cell_size = Vector3(1.5, 1, 1.5)
	grid.transform = askew
	for index in 16:
		grid.set_cell_item(Vector3i(index % 4 - 2, index % 3, (index >> 2) - 2), 3, index)
	await expect_same_surface(grid, "a GridMap")


func test_a_shape_that_cannot_be_baked_is_named() -> void:
	var level := Node3D.new()
	add_solid(level, StaticBody3D.new(), SphereShape3D.new(), at(0, 0, 0).scaled(Vector3(1, 2, 1))).name = "Egg"
	await serve(level)
	expect_error("Egg: a SphereShape3D must be scaled evenly")


func test_odd_areas_and_moving_nodes_neither_stop_the_bake_nor_stand_in_it() -> void:
	var level := Node3D.new()
	add_solid(level, Area3D.new(), box(Vector3(1e5, 1, 1e5)), at(0, -9, 0))
	var lift := add_solid(level, AnimatableBody3D.new(), box(Vector3.ONE), at(0, 0, 0))
	lift.add_child(CSGBox3D.new())
	lift.get_child(1).use_collision = true
	var server := await serve(level)
	expect(server.cast_ray(Vector3.UP * 5, Vector3.DOWN * 5).is_empty(), "nothing to be in the way")

	server.stop()
	level.free()
	expect(server.level == null and not server.start(), "a freed level to be refused")
	expect_error("its level has been freed")
