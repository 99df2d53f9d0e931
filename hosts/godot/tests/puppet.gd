extends BackspinBody
## A body whose controls a test sets.

var movement := Vector3.ZERO
var aim := Vector3.ZERO


func _drive(input: BackspinInput) -> void:
	input.movement = movement
	input.aim = aim
