/* Arm's MPS2 board with the AN386 image, a Cortex-M4. There is no heap. */
MEMORY {
  flash (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
ENTRY(reset)
stack_top = ORIGIN(ram) + LENGTH(ram);
stack_limit = stack_top - 256K;

SECTIONS {
  .text : { LONG(stack_top) KEEP(*(.vectors)) *(.text*) *(.rodata*) . = ALIGN(4); } > flash
  .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > ram AT > flash
  .bss : { *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .; } > ram
  data_source = LOADADDR(.data);
  .init_array : { KEEP(*(.init_array*)) } > flash
  /DISCARD/ : { *(.ARM.exidx*) }
}
ASSERT(SIZEOF(.init_array) == 0, "nothing here would run a static constructor")
ASSERT(bss_end <= stack_limit, "the arena leaves no room for the stack")
