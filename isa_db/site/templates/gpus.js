// The GPUs of {{ target | tojson }}, for gpu.js.
const LINEUP = {
  noGpu: {{ lineup.no_gpu }},
  groupOf: { {%- for name, group in lineup.group_of.items() %}{{ name | tojson }}:{{ group.number }},{% endfor -%} },
  options: {{ lineup.options | tojson }},
};
