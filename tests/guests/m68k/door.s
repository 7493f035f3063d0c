| Composes the view behind the entrance door. In: d7.w how many rows it has risen.
draw_door:
        bsr     compose_view
        item    DOOR, a0
        move.w  d7, d1
        bsr     draw_in_view
        st      view_is_ready(a4)
        rts
