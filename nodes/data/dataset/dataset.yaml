# Cameras, photos, depth and points of a capture, in normalised units. It reads the capture, undistorts
# its views and chooses the points to start from, and a graph may put a node of its own in place of each.
version: 1
params:
  path: null            # a folder of photos, with or without poses; a file of poses; or a video; absent: the sample
  masks: null           # a folder of masks or one for all views, inside `path` or as given; none; absent: its own
  depth_folder: null    # a folder of depth maps, inside `path` or as given
  depth_unit: null      # the length of a stored 1; absent: the capture's own, else 0.001 for PNG and 1 for .npy
  start: auto           # what `points` holds: points, depth, stereo, random, or auto for the first there is
  start_points: 100000  # how many points to make from depth or at random, or pixels to try for stereo
  model: null           # a model to check against the photos; a point cloud becomes the `points`
  trust_model: false    # true: take a model that the photos contradict
  spz_axes: rub         # of an SPZ model that names none: rub or rdf
  downscale: 1          # divides the photos' width and height
  max_size: 0           # photos with a longer side even then are reduced to this; 0: none
  test_every: null      # every Nth view by name is a test view; 0: none; absent: the capture's own split, else 8
  test_by_step: false   # true: `test` is the next test view in each step, and not in each iteration
  only: null            # a JSON file that lists the names of the views to keep of both splits
  shares: 1             # the number of runs that divide the views of both splits, as `for-each` starts them
  share: 0              # which of them this is, from 0
  alpha: transparent    # what a photo's own alpha means: transparent, or ignore as by a mask
  seed: seed            # decides the order of the training views, and the points made
  photos: true          # false: give no images, and let photos be missing
  stream: false         # keep training photos and depth maps in the host's memory, as the test views' are
  photo_memory: null    # GiB; training photos that take more are streamed from the disk; absent: no limit
  reuse: 16             # how many steps use a photo each time that it comes from the disk
  observe: false        # true: give `observations`, from a COLMAP model's tracks
  keep_strays: false    # true: also use far cameras that do not show the scene
  poses: auto           # opengl-c2w, opencv-c2w, opengl-w2c or opencv-w2c; auto: as their format defines them
  orientation: auto     # the poses are for the photos as stored, or as exif turns them; auto: as they fit
  reshaped: null        # photos of other proportions than their camera were stretched, or cropped
  lenses: null          # which are kept as they are: wide, for fisheyes and panoramas; all; or, as if absent, pinhole
  undistorted: false    # true: the photos have no distortion, whatever the lenses say
  trust_poses: false    # true: use poses and lenses that the photos contradict
  out: null             # the folder that keeps the poses of bare photos or a video; absent: those are refused
  overwrite: false      # true: find new poses beside those there, if those are of other photos
  deterministic: false  # true: find the same poses every time
  camera_model: null    # for finding them: COLMAP's name for the kind of lens; absent: an ordinary one, or a panorama
  max_frames: 300       # to take from videos
  frame_program: null   # a program that takes them, in place of pick_frames.py
  pose_program: null    # a program that finds the poses, in place of find_poses.py
  capture_from: null    # a node that takes the place of `read-capture`, and gives what the graph uses of that
  undistort_with: undistort  # a type of node in place of `undistort`, which is used once for each split
  points_from: null     # a node that takes the place of `start-points`, and gives `points`
  capture: choose(given(capture_from), $capture_from, read)  # whichever node reads the capture
  model_cloud: choose(given(capture_from), model-file.points, read.model_points)  # a model's points, if any
  namer: choose(not given(capture_from) and posing.is_bare, posing, $capture)  # the results' folder is named before it gets poses
nodes:
  posing: {use: posing, when: not given(capture_from), path: $path, masks: $masks, out: $out, overwrite: $overwrite,
           deterministic: $deterministic, max_frames: $max_frames, frame_program: $frame_program,
           pose_program: $pose_program, camera_model: $camera_model}
  read:
    use: read-capture
    when: not given(capture_from)
    path: $path
    posed: optional(posing.posed)
    masks: $masks
    depth_folder: $depth_folder
    depth_unit: $depth_unit
    start: $start
    model: $model
    trust_model: $trust_model
    spz_axes: $spz_axes
    downscale: $downscale
    max_size: $max_size
    test_every: $test_every
    test_by_step: $test_by_step
    only: $only
    shares: $shares
    share: $share
    alpha: $alpha
    seed: $seed
    photos: $photos
    stream: $stream
    photo_memory: $photo_memory
    reuse: $reuse
    observe: $observe
    keep_strays: $keep_strays
    poses: $poses
    orientation: $orientation
    reshaped: $reshaped
    lenses: $lenses
    undistorted: $undistorted
    trust_poses: $trust_poses
  train: {use: undistorted-views, source: $capture, undistort_with: $undistort_with}
  test:  {use: undistorted-views, source: $capture.test, undistort_with: $undistort_with}
  # Only `read-capture` checks a model against the photos. With another reader, a point cloud is taken as it is.
  model-file: {use: read-splats, when: given(capture_from) and given(model), path: $model, spz_axes: $spz_axes,
               frame: $capture.frame, keep_points: true}
  first-points:
    use: start-points
    when: not given(points_from)
    start: $start
    start_points: $start_points
    seed: $seed
    views: $capture
    frame: $capture.frame
    image: train.image
    depth: train.depth
    model_points: choose(given(model), $model_cloud, $model)
outputs:
  camera: $train.camera              # Camera: of this step's training view
  image: $train.image                # Rgba8: its photo, with the mask in alpha
  opacity: $train.opacity            # uint: the photo's own alpha, four pixels to a word; absent without `transparent`
  lens: $train.lens                  # Lens: the distortion of its photo's file, for `write-cameras`
  optics: $train.optics              # Optics: the lens that it keeps; absent without `has_optics`
  depth: $train.depth                # float: its camera z, or with a lens distance; 0 for no reading; absent without `has_depth`
  stored_depth: $train.stored_depth  # float: its depth map's values as stored, NaN for none; absent without `has_depth`
  observations: $train.observations  # Observation: the points that it sees; absent without `observe`
  name: $train.name                  # char: its photo's relative path, ended by NUL
  index: $train.index                # its number among the training views, from 0
  width: $train.width                # its width in pixels
  height: $train.height              # its height in pixels
  views: $train.views                # the number of training views
  window: optional($capture.window)  # how many of them the steps draw on at a time; may be absent
  test: $test                        # all the above, for this iteration's test view: `test.camera` and so on
  points: choose(given(points_from), $points_from.points, first-points.points)  # Point: the points to start from
  has_depth: given(train.depth)      # whether any view has a depth map
  has_optics: given(train.optics)    # whether any view keeps its lens
  panoramas: $train.panoramas        # whether any is a panorama
  transparent: given(train.opacity)  # whether photos are transparent, and so given over black
  exposure_varies: optional($capture.exposure_varies)  # whether the photos differ in exposure or white balance
  scale: $capture.scale              # the scene's extent in normalised units
  image_bytes: $capture.image_bytes  # the size of the photos that stay on the device
  frame: $capture.frame              # `x`, `y` and `z` of the normalised origin, and one `unit`, in the data set's units
  viewpoint: optional($capture.viewpoint)  # Viewpoint: which way is up, a first view and some cameras, for `write-splats`
  label: $namer.label                # the folder's base name, or "sample"
  photo_folder: $capture.photo_folder  # the absolute folder that the views' names start from; "." without photos
formerly:  # for runs that were stopped while this was a single host node
  read: .
  train/undistort.image: .image
  train/undistort.opacity: .opacity
  train/undistort.depth: .depth
  train/undistort.stored_depth: .stored_depth
  test/undistort.image: .test.image
  test/undistort.opacity: .test.opacity
  test/undistort.depth: .test.depth
  test/undistort.stored_depth: .test.stored_depth
  first-points.points: .points
