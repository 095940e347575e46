"""Learn what a spider reads from its pages, to complete its items when its selectors break."""
