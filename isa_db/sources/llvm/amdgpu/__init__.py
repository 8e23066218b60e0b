"""What only AMDGPU has: assembler tables, bit layouts, syntax and symbolic values."""
